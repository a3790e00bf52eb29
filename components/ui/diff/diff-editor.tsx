import type { editor } from "monaco-editor/editor";
import { useTheme } from "next-themes";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { Comparison, ShownDifference } from "@/lib/drift/types";
import { fadeNoise, markHiddenNoise, markNoise, markPlace, reveal } from "./marks";
import { followTheme, openDiff } from "./monaco";
import type { DiffPosition, Hunk } from "./stops";

interface Props extends Pick<Comparison, "left" | "right" | "leftLabel" | "rightLabel"> {
  inline: boolean;
  noise: ShownDifference[];
  showsNoise: boolean;
  /** Revealed whenever it is another object. */
  chosen?: DiffPosition;
  hunks?: Hunk[];
  onComputed: (hunks: Hunk[] | undefined) => void;
}

/** The editor lasts as long as its two texts, so a refetch that changes neither keeps the scroll and the folds. */
export function DiffEditor({
  left,
  right,
  leftLabel,
  rightLabel,
  inline,
  noise,
  showsNoise,
  chosen,
  hunks,
  onComputed,
}: Props) {
  const element = useRef<HTMLDivElement>(null);
  const [opened, setOpened] = useState<{ diff: editor.IStandaloneDiffEditor; left: string; right: string }>();
  const diff = opened?.left === left && opened.right === right ? opened.diff : undefined;
  const report = useEffectEvent(onComputed);
  const { resolvedTheme } = useTheme();

  useEffect(() => followTheme(resolvedTheme), [resolvedTheme]);

  useEffect(() => {
    const box = element.current;
    if (!box) return;
    const { diff, close } = openDiff(box, left, right);
    const sides = [diff.getOriginalEditor(), diff.getModifiedEditor()];
    const fit = () => {
      box.style.height = `${diff.getModifiedEditor().getContentHeight()}px`;
      diff.layout();
    };
    const computed = diff.onDidUpdateDiff(() => {
      computed.dispose();
      for (const side of sides)
        side.onDidContentSizeChange(({ contentHeightChanged }) => contentHeightChanged && fit());
      fit();
      report(diff.getLineChanges() ?? []);
    });
    setOpened({ diff, left, right });
    return () => {
      report(undefined);
      close();
    };
  }, [left, right]);

  useEffect(() => {
    diff?.updateOptions({ renderSideBySide: !inline });
    // Monaco turns the left side's wrapping off for the inline layout, and does not turn it on again.
    diff?.getOriginalEditor().updateOptions({ ariaLabel: leftLabel, wordWrapOverride2: inline ? "off" : "inherit" });
    diff?.getModifiedEditor().updateOptions({ ariaLabel: rightLabel });
  }, [diff, inline, leftLabel, rightLabel]);

  useEffect(() => {
    if (!diff || !hunks) return;
    return showsNoise ? markNoise(diff, noise, inline ? hunks : undefined) : markHiddenNoise(diff, noise, hunks);
  }, [diff, noise, showsNoise, inline, hunks]);

  useEffect(() => diff && fadeNoise(diff, showsNoise ? noise : []), [diff, noise, showsNoise]);

  // It depends on `inline` since the other layout has the line at another height.
  useEffect(() => {
    if (!diff || !chosen) return;
    reveal(diff, chosen);
    return markPlace(diff, chosen);
  }, [diff, chosen, inline]);

  return <div ref={element} data-no-left={!left} data-no-right={!right} className="max-h-[70dvh] min-h-40 font-mono" />;
}
