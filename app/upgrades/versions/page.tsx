export { VersionsScreen as default } from "@/components/upgrades/versions/versions-screen";

export const metadata = { title: "Fleet and Rancher upgrades" };
