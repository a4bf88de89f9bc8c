import { Signal } from '@lumino/signaling';

/** A value that is replaced whole, and says when. */
export class Store<T extends object> {
  readonly changed = new Signal<this, void>(this);

  constructor(public value: T) {}

  /** A change that changes nothing is not announced. */
  set(change: Partial<T>): void {
    if (Object.entries(change).some(([field, value]) => this.value[field as keyof T] !== value)) {
      this.value = { ...this.value, ...change };
      this.changed.emit();
    }
  }
}
