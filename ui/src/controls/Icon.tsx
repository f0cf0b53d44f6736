// Line icons on a 24 × 24 grid, the same grid that plugins draw theirs on.

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

const STAR = "m12 3.5 2.6 5.5 6 .8-4.4 4.2 1.1 6-5.3-2.9L6.7 20l1.1-6-4.4-4.2 6-.8z";

const PATHS = {
  alert:
    "M10.3 4.3 2.7 17.5a2 2 0 0 0 1.7 3h15.2a2 2 0 0 0 1.7-3L13.7 4.3a2 2 0 0 0-3.4 0zM12 9.5v4M12 17v.01",
  archive: "M4 5h16v4H4zM5.5 9v8.5A1.5 1.5 0 0 0 7 19h10a1.5 1.5 0 0 0 1.5-1.5V9M10 13h4",
  back: "m14.5 6-6 6 6 6",
  bell: "M6 16v-5a6 6 0 0 1 12 0v5l1.5 2h-15zM10.5 21h3",
  bolt: "M13 3 5 13.5h6.5L11 21l8-10.5h-6.5z",
  check: "m5 12.5 4.5 4.5L19 7.5",
  checks: "m2.5 13 4 4L15 8.5M12.5 16l1 1L22 8.5",
  clip: "m19 11.5-7 7a4.6 4.6 0 0 1-6.5-6.5L13 4.5A3.2 3.2 0 0 1 17.5 9L10 16.5a1.4 1.4 0 0 1-2-2L14.5 8",
  clock: `${RING}M12 7.5V12l3 2`,
  close: "m7 7 10 10M17 7 7 17",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  done: `${RING}m-4 9.3 2.8 2.8L16 9.5`,
  down: "m6 9.5 6 6 6-6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  eye: "M2.5 12C4.5 7.7 8 5.5 12 5.5s7.5 2.2 9.5 6.5c-2 4.3-5.5 6.5-9.5 6.5S4.5 16.3 2.5 12zM12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  external: "M14 4h6v6M20 4l-9 9M18 14v4a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2h4",
  flag: "M6 21V4M6 5h12l-2.5 4 2.5 4H6",
  folder: "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  forward: "m9.5 6 6 6-6 6",
  incident: "M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM12 7.5V13M12 16.5v.01",
  inbox:
    "M3 13h5l1.5 3h5l1.5-3h5M3 13l2.6-7A1.5 1.5 0 0 1 7 5h10a1.5 1.5 0 0 1 1.4 1l2.6 7v5a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  info: `${RING}M12 11v5M12 8v.01`,
  link: "M10 14a4 4 0 0 0 5.7 0l3.5-3.5a4 4 0 0 0-5.7-5.7L12.3 6M14 10a4 4 0 0 0-5.7 0l-3.5 3.5a4 4 0 0 0 5.7 5.7l1.2-1.2",
  lock: "M7 11h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-5a2 2 0 0 1 2-2zM8 11V8a4 4 0 0 1 8 0v3",
  mail: "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM3.5 7.5 12 13l8.5-5.5",
  muted: "M6 16v-5c0-1 .2-1.8.6-2.6M9.5 5.5A6 6 0 0 1 18 11v3M6 16l-1.5 2H17M10.5 21h3M4 4l16 16",
  package: "m12 3 8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  pause: "M9 6v12M15 6v12",
  paused: `${RING}M10 9v6M14 9v6`,
  picture:
    "M5 4h14a1 1 0 0 1 1 1v14a1 1 0 0 1-1 1H5a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1zM4 16l5-5 8 9M15.5 8.5v.01",
  play: "M8 5.5v13L18.5 12z",
  plug: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  plus: "M12 5v14M5 12h14",
  running: `${RING}M10.5 9v6l4.5-3z`,
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
  send: "M21 3 3 10.5l7.5 3 3 7.5zM21 3 10.5 13.5",
  sliders:
    "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  spinner: "M12 3a9 9 0 1 1-9 9",
  star: STAR,
  starred: STAR,
  stopped: `${RING}M8.5 12h7`,
  sync: "M20 11a8 8 0 0 0-14.4-3.8L4 9M4 4.5V9h4.5M4 13a8 8 0 0 0 14.4 3.8L20 15M20 19.5V15h-4.5",
  sun: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2M5.3 5.3l1.4 1.4M17.3 17.3l1.4 1.4M5.3 18.7l1.4-1.4M17.3 6.7l1.4-1.4",
  tag: "M4 4h7.5l8.5 8.5-7.5 7.5L4 11.5zM8.5 8.5v.01",
  terminal: "m5 7 5 5-5 5M13 17h6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  unfollow: `${RING}M5.6 5.6l12.8 12.8`,
  up: "m6 14.5 6-6 6 6",
  video:
    "M5 6h9a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V8a2 2 0 0 1 2-2zM16 10.5 21 8v8l-5-2.5",
};

export type IconName = keyof typeof PATHS;

/** Screen readers skip an icon that has no `label`. */
export function Icon({ name, label }: { name: IconName; label?: string }) {
  return (
    <svg
      class={`icon ${name}-icon`}
      viewBox="0 0 24 24"
      role="img"
      aria-label={label}
      aria-hidden={!label}
    >
      <path d={PATHS[name]} />
    </svg>
  );
}

/** Without a `path`, it is a plug. */
export function PathIcon({ path }: { path?: string }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={path || PATHS.plug} />
    </svg>
  );
}

export function PluginIcon({ path }: { path: string }) {
  return (
    <span class="tile">
      <PathIcon path={path} />
    </span>
  );
}
