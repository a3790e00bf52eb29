import { ChevronDown } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Link } from "@/components/ui/link";
import { isAt, type NavGroup } from "./pages";

const STEPS: Record<string, number | undefined> = { ArrowDown: 1, ArrowUp: -1 };

/** A button that shows plain links, as WAI-ARIA advises for a site's navigation. A menu library would be on every page. */
export function NavMenu({ group, path, className }: { group: NavGroup; path: string; className: string }) {
  const id = useId();
  const item = useRef<HTMLLIElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const [isOpen, setOpen] = useState(false);

  useEffect(() => {
    if (!isOpen) return;
    const listening = new AbortController();
    const { signal } = listening;
    const leave = ({ target }: Event) => item.current?.contains(target as Node) || setOpen(false);
    for (const type of ["pointerdown", "focusin"]) document.addEventListener(type, leave, { signal });
    window.addEventListener("popstate", () => setOpen(false), { signal });
    return () => listening.abort();
  }, [isOpen]);

  const close = () => {
    button.current?.focus();
    setOpen(false);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") return close();
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    flushSync(() => setOpen(true));
    const links = [...(item.current?.querySelectorAll("a") ?? [])];
    const at = links.indexOf(document.activeElement as HTMLAnchorElement);
    links.at(at < 0 ? Math.min(step, 0) : (at + step) % links.length)?.focus();
  };

  return (
    <li ref={item} className="sm:relative" onKeyDown={onKeyDown}>
      <button
        ref={button}
        type="button"
        aria-expanded={isOpen}
        aria-controls={id}
        aria-current={group.pages.some((page) => isAt(page, path)) || undefined}
        className={className}
        onClick={() => setOpen(!isOpen)}
      >
        {group.label}
        <ChevronDown className={`size-3 max-sm:hidden ${isOpen ? "rotate-180" : ""}`} />
      </button>
      <ul id={id} hidden={!isOpen} className="card absolute top-full left-0 z-30 mt-1 w-full p-1 shadow-lg sm:w-76">
        {group.pages.map((page, at) => (
          <li key={page.href}>
            <Link
              href={page.href}
              aria-label={page.label}
              aria-describedby={`${id}-${at}`}
              aria-current={isAt(page, path) ? "page" : undefined}
              className="block rounded-md border-l-2 border-transparent px-2.5 py-1.5 -outline-offset-2 hover:bg-sunken aria-[current]:rounded-l-none aria-[current]:border-ink aria-[current]:bg-sunken"
              onClick={close}
            >
              <span className="block font-medium">{page.label}</span>
              <span id={`${id}-${at}`} className="block text-xs text-muted">
                {page.about}
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </li>
  );
}
