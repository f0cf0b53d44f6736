interface Props {
  label: string;
  on: boolean;
  onChange: (on: boolean) => void;
}

export function Switch({ label, on, onChange }: Props) {
  return (
    <input
      type="checkbox"
      class="switch"
      aria-label={label}
      checked={on}
      onChange={() => onChange(!on)}
    />
  );
}
