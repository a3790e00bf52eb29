interface Props<Value> {
  label: string;
  options: { value: Value; label: string }[];
  value: Value;
  onChange: (value: Value) => void;
}

export function Segments<Value extends string>({ label, options, value, onChange }: Props<Value>) {
  return (
    <fieldset aria-label={label} className="flex min-w-0 flex-wrap gap-0.5 rounded-md border bg-sunken p-0.5">
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          className="h-6.5 grow rounded border border-transparent px-2 font-medium whitespace-nowrap text-muted outline-offset-0 hover:text-ink aria-pressed:border-edge/60 aria-pressed:bg-surface aria-pressed:text-ink"
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
