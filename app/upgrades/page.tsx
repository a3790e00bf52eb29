export { UpgradesScreen as default } from "@/components/upgrade/upgrades-screen";

export const metadata = { title: "Upgrades" };
