const BAR_WIDTHS = ["w-2/3", "w-5/6", "w-1/2"];

export function Loading({ what }: { what: string }) {
  return (
    <div role="status" className="space-y-4 p-4">
      <p className="text-muted">Loading {what}…</p>
      {BAR_WIDTHS.map((width) => (
        <div key={width} className={`h-4 rounded bg-sunken motion-safe:animate-pulse ${width}`} />
      ))}
    </div>
  );
}
