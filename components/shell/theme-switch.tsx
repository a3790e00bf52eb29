import { Monitor, Moon, Sun } from "lucide-react";
import { useTheme } from "next-themes";
import { useEffect, useState } from "react";
import { Button } from "@/components/ui/button";

const THEMES = [
  { name: "light", label: "Light theme", icon: Sun },
  { name: "dark", label: "Dark theme", icon: Moon },
  { name: "system", label: "System theme", icon: Monitor },
];

export function ThemeSwitch() {
  const { theme, setTheme } = useTheme();
  // The server cannot know the stored choice, and the first render must match what it sent.
  const [hydrated, setHydrated] = useState(false);
  useEffect(() => setHydrated(true), []);
  return (
    <div className="flex">
      {THEMES.map(({ name, label, icon: Icon }) => (
        <Button
          key={name}
          variant="icon"
          title={label}
          aria-label={label}
          aria-pressed={hydrated && theme === name}
          onClick={() => setTheme(name)}
        >
          <Icon />
        </Button>
      ))}
    </div>
  );
}
