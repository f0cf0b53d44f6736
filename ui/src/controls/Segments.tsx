interface Props<T> {
  label: string;
  options: [value: T, text: string][];
  value: T;
  onChange: (value: T) => void;
}

/** A choice among a few, all in view. */
export function Segments<T>({ label, options, value, onChange }: Props<T>) {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([option, text]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}
