// What every page may read without asking the engine itself.

import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Manifest, Overview } from "../api/types";

interface AppState {
  overview: Overview;
  plugins: Manifest[];
  /** Grows with each click on a notification or in the tray. */
  visits: number;
}

export const AppContext = createContext<AppState | null>(null);

export function useApp(): AppState {
  const state = useContext(AppContext);
  if (!state) throw new Error("A page was drawn outside the app.");
  return state;
}

/** A connector can outlive its plugin, and must still be shown so that it can be removed. */
export function manifestOf(plugins: Manifest[], id: string): Manifest {
  const description = "This plugin is not installed.";
  const missing = {
    id,
    name: id,
    description,
    icon: "",
    fields: [],
    presets: [],
    runs: null,
    package: null,
  };
  return plugins.find((plugin) => plugin.id === id) ?? missing;
}

/** The icon of each connector's plugin, by the connector's name. */
export function useSourceIcons(): Map<string, string | undefined> {
  const { overview, plugins } = useApp();
  return useMemo(() => {
    const icons = new Map(plugins.map(({ id, icon }) => [id, icon]));
    return new Map(overview.connectors.map(({ name, plugin }) => [name, icons.get(plugin)]));
  }, [overview.connectors, plugins]);
}
