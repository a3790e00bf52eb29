export { UpgradesScreen as default } from "@/components/upgrades/detail/upgrades-screen";

export const metadata = { title: "Upgrades" };
