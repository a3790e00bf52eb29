import { TextField } from "@/components/ui/text-field";

interface Props {
  warning: string;
  names: string[];
  typed: Map<string, string>;
  onChange: (typed: Map<string, string>) => void;
}

export function TypedNames({ warning, names, typed, onChange }: Props) {
  if (names.length === 0) return null;
  return (
    <fieldset className="grid gap-x-4 gap-y-2 sm:grid-cols-2">
      <legend className="mb-1.5 font-medium text-danger">{warning}</legend>
      {names.map((name) => (
        <TextField
          key={name}
          label={
            <>
              Type <strong className="font-semibold text-ink">{name}</strong> to confirm
            </>
          }
          required
          spellCheck={false}
          autoCapitalize="none"
          value={typed.get(name) ?? ""}
          onChange={(value) => onChange(new Map(typed).set(name, value))}
        />
      ))}
    </fieldset>
  );
}
