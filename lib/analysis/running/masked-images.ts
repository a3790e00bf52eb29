import { unique } from "@/lib/base/collections";
import { Masker } from "@/lib/masking/masker";
import type { ReleaseSecrets } from "@/lib/masking/release-secrets";

class ImageMasker extends Masker {
  images(names: string[]) {
    return unique(names.map((name) => this.inNames(name))).sort();
  }
}

/** As the field `image` of an object is masked on every other page. */
export const maskedImages = (names: string[], secrets: Partial<ReleaseSecrets>) =>
  new ImageMasker([{ paths: [], fromSecrets: [], credentials: [], ...secrets }]).images(names);
