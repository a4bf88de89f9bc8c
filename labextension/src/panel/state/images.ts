/** Pasted, dropped and chosen images, within the server's limits. */

import type { Attachment } from '../../card/protocol';

export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const MOST_IMAGES = 5;
const MOST_BYTES = 20_000_000;

function base64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^.*?,/, ''));
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}

/** Rejects with a message for the user if they do not fit beside what is `attached`. */
export async function readImages(
  files: readonly File[],
  attached: readonly Attachment[]
): Promise<Attachment[]> {
  const other = files.find(({ type }) => !IMAGE_TYPES.includes(type));
  if (other) {
    throw new Error(
      `${other.name} is not a PNG, JPEG, GIF or WebP image. Upload it to Jupyter, and name it with @.`
    );
  }
  const sizes = [
    ...attached.flatMap(one => (one.kind === 'image' ? [(one.data!.length * 3) / 4] : [])),
    ...files.map(({ size }) => size)
  ];
  if (sizes.length > MOST_IMAGES || sizes.reduce((a, b) => a + b, 0) > MOST_BYTES) {
    throw new Error(`A message takes up to ${MOST_IMAGES} images, of 20 MB in all.`);
  }
  return Promise.all(files.map(async file => ({ kind: 'image', data: await base64(file) })));
}
