// Settings › General: what applies to all of Perch, and whether the desktop gives it what it needs.

import { call, quit } from "../api/bridge";
import { useLive } from "../api/live";
import { Button } from "../controls/Button";
import { Group, Row } from "../controls/Group";
import { Notice } from "../controls/Notice";
import { Select } from "../controls/Select";
import { Switch } from "../controls/Switch";
import { nextMorning } from "../inbox/snooze";
import { MOD } from "../shell/keys";
import { Page } from "../shell/Page";
import { useRemembered } from "../shell/remembered";
import { showShortcuts } from "../shell/Shortcuts";
import { useApp } from "../shell/state";
import { attempt } from "../shell/Toast";
import { percent, ZOOMS } from "../shell/zoom";
import { clockTime, fullTime, isSameDay } from "../time/format";
import { useNow } from "../time/now";
import { Transfer } from "../transfer/Transfer";
import { Checks } from "./Checks";
import { TrustedCertificates } from "./certificates";
import { NetworkForm } from "./NetworkForm";
import { NotificationPreferences } from "./NotificationPreferences";
import { QuietPreferences, Retention } from "./preferences";
import { StartAtLogin } from "./StartAtLogin";

export function GeneralPage() {
  const { paused } = useApp().overview;
  const { data: about, error } = useLive("about", {});
  const preferences = useLive("preferences", {}).data;
  const [zoom, setZoom] = useRemembered("zoom");
  const network = useLive("network", {}).data;
  return (
    <Page title="General">
      {error && <Notice tone="bad" text={error.message} detail={error.detail} />}
      <Group title="Startup">
        <StartAtLogin />
        <Row title="Stop Perch" text="Closing this window leaves it running.">
          <Button onClick={quit}>Quit</Button>
        </Row>
      </Group>
      <Group title="Quiet">
        <Row
          title="Pause all syncing"
          text="Connectors catch up when you resume. Watches carry on."
        >
          <Switch
            label="Pause all syncing"
            on={paused}
            onChange={(paused) => attempt(call("pauseAll", { paused }))}
          />
        </Row>
        <Mute />
        {preferences && <QuietPreferences preferences={preferences} />}
      </Group>
      {preferences && <NotificationPreferences preferences={preferences} />}
      <Group title="Window">
        <Row title="Zoom" text={`Or press ${MOD} with + or −.`}>
          <Select
            label="Zoom"
            options={ZOOMS.map((one) => [one, percent(one)])}
            value={zoom}
            onChange={setZoom}
          />
        </Row>
      </Group>
      {preferences && <Retention preferences={preferences} />}
      <Transfer />
      {preferences && network && <NetworkForm saved={network} />}
      <TrustedCertificates />
      <Checks />
      {about && (
        <Group title="About">
          <Row title="Version" text={`Perch ${about.version}`} />
          <Row title="Data folder" text={about.dataFolder} />
          <Row title="Log folder" text={about.logFolder} />
          <Row title="Keyboard shortcuts" text="Press ? on any page.">
            <Button onClick={showShortcuts}>Show</Button>
          </Row>
        </Group>
      )}
    </Page>
  );
}

function Mute() {
  const { mutedUntil } = useApp().overview;
  const now = useNow(10);
  const mute = (until: number) => call("mute", { until: new Date(until).toISOString() });

  if (mutedUntil && Date.parse(mutedUntil) > now) {
    const end = isSameDay(mutedUntil, now) ? clockTime(mutedUntil) : fullTime(mutedUntil);
    return (
      <Row title="Notifications are muted" text={`Until ${end}. Messages still reach the inbox.`}>
        <Button onClick={() => call("mute", {})}>Unmute</Button>
      </Row>
    );
  }
  const morning = nextMorning(new Date(now));
  return (
    <Row title="Mute notifications" text="Messages still reach the inbox.">
      <Button onClick={() => mute(Date.now() + 3_600_000)}>For an hour</Button>
      <Button hint={fullTime(+morning)} onClick={() => mute(+morning)}>
        {isSameDay(morning.toISOString(), now) ? "Until morning" : "Until tomorrow"}
      </Button>
    </Row>
  );
}
