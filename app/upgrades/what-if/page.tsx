export { WhatIfScreen as default } from "@/components/upgrades/what-if/what-if-screen";

export const metadata = { title: "What if" };
