interface Props<T> {
  label: string;
  options: [value: T, text: string][];
  value: T;
  onChange: (value: T) => void;
}

/** A choice among several, in the system's own menu. */
export function Select<T>({ label, options, value, onChange }: Props<T>) {
  return (
    <select
      aria-label={label}
      value={options.findIndex(([option]) => option === value)}
      onChange={(event) => {
        const chosen = options[event.currentTarget.selectedIndex];
        if (chosen) onChange(chosen[0]);
      }}
    >
      {options.map(([option, text], place) => (
        <option key={option} value={place}>
          {text}
        </option>
      ))}
    </select>
  );
}
