// Trusting one certificate for one host, after seeing its fingerprint, and taking that back.

import { useState } from "preact/hooks";
import { call } from "../api/bridge";
import { useLive } from "../api/live";
import type { RefusedCertificate } from "../api/types";
import { Button } from "../controls/Button";
import { Group, Row } from "../controls/Group";
import { Prompt } from "../controls/Prompt";
import { attempt } from "../shell/Toast";
import { fullTime } from "../time/format";

interface Props {
  certificate: RefusedCertificate;
  onTrusted?: () => void;
}

export function TrustButton({ certificate, onTrusted }: Props) {
  const [isOpen, setOpen] = useState(false);
  const { trust, issuer, expires, hasChanged } = certificate;

  async function submit() {
    await call("trustCertificate", { certificate: trust });
    onTrusted?.();
  }

  return (
    <>
      <Button onClick={() => setOpen(true)}>Review the certificate…</Button>
      {isOpen && (
        <Prompt
          title={`Trust this certificate for ${trust.host}?`}
          verb="Trust it"
          onSubmit={submit}
          onClose={() => setOpen(false)}
        >
          <p>
            {hasChanged && "It is not the one that you trusted before. "}
            Trust it only if the server’s own settings show the same fingerprint. Otherwise someone
            else may be answering, and would get your password.
          </p>
          <p class="hint">
            Issued by {issuer}. Valid until {fullTime(expires)}. SHA-256 fingerprint:
          </p>
          <pre class="code selectable">{trust.fingerprint.replace(/(.{23}):/g, "$1\n")}</pre>
        </Prompt>
      )}
    </>
  );
}

export function TrustedCertificates() {
  const trusted = useLive("trustedCertificates", {}).data;
  if (!trusted?.length) return null;
  return (
    <Group title="Trusted certificates">
      {trusted.map((certificate) => (
        <Row
          key={`${certificate.host} ${certificate.port}`}
          title={`${certificate.host}, port ${certificate.port}`}
          text={certificate.fingerprint.replaceAll(":", " ")}
        >
          <Button onClick={() => attempt(call("distrustCertificate", { certificate }))}>
            Stop trusting
          </Button>
        </Row>
      ))}
    </Group>
  );
}
