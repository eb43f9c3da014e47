/** The file extension of each kind of picture that `detectContent` recognises. */
export const EXTENSIONS = { jpeg: "jpg", png: "png", gif: "gif", webp: "webp", bmp: "bmp" };

export function isPicture(content: string): content is keyof typeof EXTENSIONS {
  return Object.hasOwn(EXTENSIONS, content);
}
