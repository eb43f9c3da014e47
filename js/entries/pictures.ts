// The entry point for the encoded pictures in a dataset. It uses the engine of the main entry.

export { type PictureCounts, type PictureFile, toPictures } from "../pictures/export.js";
export { type PictureVerification, verifyPictures } from "../pictures/verify.js";
