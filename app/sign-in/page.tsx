import { SignInScreen } from "@/components/shell/access/sign-in-screen";

export const metadata = { title: "Sign in" };

export default SignInScreen;
