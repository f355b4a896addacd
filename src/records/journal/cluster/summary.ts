import { KEEPER } from '../../../model/ownership/entry.js';
import type { Header, JournalRecord } from '../format.js';
import { shortUid, type Summary } from './layout.js';

// These keep the list of every run's head short.
const MOST_NAMESPACES = 100;
const MOST_OBJECTS = 50;

/** Works out a run's summary from its records, as they come. */
export class Summarizer {
  private readonly namespaces = new Set<string>();
  private readonly objects = new Set<string>();
  private readonly openChecks = new Set<number>();
  private handsOver = false;

  constructor(
    private readonly header: Header,
    private readonly started: string,
  ) {}

  see(record: JournalRecord): void {
    if (record.type === 'intent') {
      const { namespace = '', forecast, watched } = record;
      this.namespaces.add(namespace);
      this.objects.add(shortUid(record.uid));
      if (watched) this.openChecks.add(record.id);
      const isHandover = this.header.command === 'migrate' && record.reverts === undefined;
      // A write that deletes now can hand other fields over as well.
      const changes = forecast?.now ? forecast.later : forecast?.changes;
      const protects = record.after.some(({ manager }) => manager === KEEPER);
      // `fix` gives changed values to the deployer, and only its journal then tells who changed them.
      const isFix = this.header.invokedAs === 'fix';
      this.handsOver ||= isHandover && ((changes?.length ?? 0) > 0 || protects || isFix);
    } else if (record.type === 'checked' || record.outcome === 'unwritten') {
      this.openChecks.delete(record.id);
    }
  }

  summary(): Summary {
    const { command, user, scope, invokedAs } = this.header;
    return {
      command,
      user,
      scope,
      invokedAs,
      started: this.started,
      namespaces: this.namespaces.size > MOST_NAMESPACES ? undefined : [...this.namespaces],
      objects: this.objects.size > MOST_OBJECTS ? undefined : [...this.objects],
      handsOver: this.handsOver,
      watching: this.openChecks.size > 0,
    };
  }
}
