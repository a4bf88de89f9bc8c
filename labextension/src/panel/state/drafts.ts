/** What has been written and not yet sent. */

import { Signal } from '@lumino/signaling';

import type { Attachment } from '../../card/protocol';

export interface IDraft {
  text: string;
  attachments: readonly Attachment[];
}

const BLANK: IDraft = { text: '', attachments: [] };
const PREFIX = 'jupyter-agent:draft:';

export function isBlank({ text, attachments }: IDraft): boolean {
  return !text && !attachments.length;
}

/** Tells one attachment from another. A cell is the same one, active or not. */
export function identity(attachment: Attachment): unknown {
  switch (attachment.kind) {
    case 'cell':
      return `cell ${attachment.id}`;
    case 'image':
      return attachment;
    default:
      return JSON.stringify(attachment);
  }
}

/** The first of each. */
export function distinct(attachments: readonly Attachment[]): Attachment[] {
  const identities = attachments.map(identity);
  return attachments.filter((_, index) => identities.indexOf(identities[index]) === index);
}

export class Drafts {
  readonly changed = new Signal<this, void>(this);
  private readonly drafts = new Map<string, IDraft>();

  /** `storage` lets a draft outlive a reload, but for its images, which would not fit. */
  constructor(private readonly storage: Pick<Storage, 'getItem' | 'setItem' | 'removeItem'>) {}

  get(key: string): IDraft {
    if (!this.drafts.has(key)) {
      this.drafts.set(
        key,
        (JSON.parse(this.storage.getItem(PREFIX + key) ?? 'null') as IDraft) ?? BLANK
      );
    }
    return this.drafts.get(key)!;
  }

  set(key: string, change: Partial<IDraft>): void {
    const draft = { ...this.get(key), ...change };
    this.drafts.set(key, draft);
    this.storage.removeItem(PREFIX + key);
    if (!isBlank(draft)) {
      const attachments = draft.attachments.filter(({ kind }) => kind !== 'image');
      try {
        this.storage.setItem(PREFIX + key, JSON.stringify({ ...draft, attachments }));
      } catch {
        // The storage is full. The draft lasts as long as the page.
      }
    }
    this.changed.emit();
  }

  /** Add to a draft, after what it holds. */
  add(key: string, more: IDraft): void {
    const { text, attachments } = this.get(key);
    this.set(key, {
      text: [text, more.text].filter(Boolean).join('\n\n'),
      attachments: distinct([...attachments, ...more.attachments])
    });
  }

  /** Take out what the server now has. What was added meanwhile stays. */
  subtract(key: string, sent: IDraft): void {
    const { text, attachments } = this.get(key);
    this.set(key, {
      text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
      attachments: attachments.filter(attachment => !sent.attachments.includes(attachment))
    });
  }

  move(from: string, to: string): void {
    if (from !== to && !isBlank(this.get(from))) {
      this.add(to, this.get(from));
      this.set(from, BLANK);
    }
  }
}
