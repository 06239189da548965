// An address is #/page/part/part, with each part percent-encoded.

export const href = (...parts: string[]) => `#/${parts.map(encodeURIComponent).join("/")}`;

export const partsOf = (path: string) => path.split("/").filter(Boolean);

export const pathOf = (parts: string[]) => `/${parts.join("/")}`;

export const fileHref = (path: string) => href("files", ...partsOf(path));

export function currentRoute(): string[] {
  try {
    return partsOf(location.hash.slice(1)).map(decodeURIComponent);
  } catch {
    return [];
  }
}
