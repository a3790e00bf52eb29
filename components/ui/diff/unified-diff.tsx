import { Scroller } from "../scroller";
import type { Tone } from "../tone";

const TONES: Record<string, Tone> = { "+": "success", "-": "danger", "@": "neutral" };

export function UnifiedDiff({ label, diff }: { label: string; diff: string }) {
  return (
    <Scroller label={label} className="max-h-[70dvh] rounded-b-lg">
      <pre className="font-mono text-xs leading-5 whitespace-pre-wrap wrap-anywhere">
        {[...diff.matchAll(/.+/g)].map(({ 0: line, index }) => (
          <span
            key={index}
            data-tone={TONES[line.charAt(0)]}
            className="block px-4 data-tone:bg-tone-soft data-tone:text-tone"
          >
            {line}
          </span>
        ))}
      </pre>
    </Scroller>
  );
}
