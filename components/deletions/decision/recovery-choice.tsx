import { useId } from "react";
import { RadioLabel } from "@/components/ui/radio-label";
import { count } from "@/components/ui/text/format";
import { unique } from "@/lib/base/collections";
import type { DecisionRequest, DeletionItem } from "@/lib/server/views/fleet";

type Choice = DecisionRequest["recovery"];

const TOOLS = { snapshot: "a snapshot", velero: "a Velero backup" };

function optionsFor(items: DeletionItem[]): { choice: Choice; label: string }[] {
  const plans = items.flatMap((item) => item.plans);
  const saving = plans.filter(({ recovery, objects }) => recovery && objects.some(({ isSaved }) => isSaved));
  const tools = unique(plans.flatMap(({ objects }) => objects.flatMap(({ undo }) => undo?.backup?.by ?? [])));
  if (saving.length === 0 && tools.length === 0) return [];
  const [days, ...otherDays] = unique(saving.map(({ recovery }) => recovery?.days));
  const lasting = days && otherDays.length === 0 ? ` for ${count(days, "day")}` : "";
  const backup = {
    choice: "backup" as const,
    label: `First take ${tools.map((tool) => TOOLS[tool]).join(" or ")} of the volumes that a point cannot keep, and wait for it`,
  };
  return [
    { choice: undefined, label: saving.length > 0 ? `Keep a recovery point${lasting}` : "Take no backup" },
    ...(tools.length > 0 ? [backup] : []),
    ...(saving.length > 0 ? [{ choice: "none" as const, label: "Delete for good, with no recovery point" }] : []),
  ];
}

export function RecoveryChoice({
  items,
  choice,
  onChange,
}: {
  items: DeletionItem[];
  choice: Choice;
  onChange: (choice: Choice) => void;
}) {
  const name = useId();
  const options = optionsFor(items);
  if (options.length === 0) return null;
  return (
    <fieldset className="space-y-1.5">
      <legend className="caption mb-1">Before it is deleted</legend>
      {options.map((option) => (
        <RadioLabel
          key={option.label}
          name={name}
          checked={option.choice === choice}
          onChoose={() => onChange(option.choice)}
        >
          {option.label}
        </RadioLabel>
      ))}
    </fieldset>
  );
}

/** The items as they will be under this choice, so that the dialog promises nothing that it has just been told to skip. */
export function underChoice(items: DeletionItem[], choice: Choice): DeletionItem[] {
  if (choice !== "none") return items;
  const undo = { isPossible: false, text: "Cannot be undone: you chose to delete it for good" };
  return items.map((item) => ({
    ...item,
    plans: item.plans.map((plan) => ({
      ...plan,
      objects: plan.objects.map((it) => (it.undo?.isPossible ? { ...it, undo } : it)),
    })),
  }));
}
