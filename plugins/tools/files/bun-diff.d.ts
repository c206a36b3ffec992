// The part of `Bun.diff` that is used here. bun-types does not have it yet.
declare module "bun" {
  interface PatchOptions {
    oldFileName?: string;
    newFileName?: string;
    context?: number;
    maxEditLength?: number;
  }
  const diff: {
    createPatch(before: string, after: string, options?: PatchOptions): string | undefined;
    lines(
      before: string,
      after: string,
    ): { value: string; added: boolean; removed: boolean; count: number }[];
  };
}
