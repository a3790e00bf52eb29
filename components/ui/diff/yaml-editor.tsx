import { useTheme } from "next-themes";
import { useEffect, useEffectEvent, useRef } from "react";
import { followTheme, openEditor } from "./monaco";

interface Props {
  label: string;
  /** Read once. From then on the editor owns the text. */
  initial: string;
  onChange: (text: string) => void;
}

export function YamlEditor({ label, initial, onChange }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const open = useEffectEvent((box: HTMLElement) => openEditor(box, initial, label));
  const report = useEffectEvent(onChange);
  const { resolvedTheme } = useTheme();

  useEffect(() => followTheme(resolvedTheme), [resolvedTheme]);

  useEffect(() => {
    const box = element.current;
    if (!box) return;
    const { field, close } = open(box);
    const fit = () => {
      box.style.height = `${field.getContentHeight()}px`;
    };
    fit();
    field.onDidContentSizeChange(fit);
    field.onDidChangeModelContent(() => report(field.getValue()));
    return close;
  }, []);

  return (
    <div className="mb-2 overflow-hidden rounded-md border border-edge/70 outline-accent focus-within:outline-2">
      <div ref={element} className="max-h-96 min-h-32 font-mono" />
    </div>
  );
}
