import type { Policy } from '../../policy/index.js';
import { mustStop, unlessStopped, whileWriting, type Writing } from '../execute/batch.js';
import type { Prepared } from '../execute/migration.js';
import { countChecks, deferralFor, previewOpenChecks, warnOfLivingRuns } from '../execute/unfinished.js';
import type { Candidate } from '../load/listed.js';
import type { Job } from '../load/subject.js';
import type { ObjectResult } from '../result.js';
import type { Results } from '../ui.js';
import type { Run } from './conclude.js';
import { orOnlyUnblock, prepare } from './prepare.js';
import { refuseUnchecked, type Selection } from './selection.js';

/** One object's chosen fields, as the `--keep` and `--take` flags that would make the same choice. */
export interface Choices {
  keep: string[];
  take: string[];
  /** The inferred deployer, once the user has confirmed it. */
  to?: string;
}

const NO_CHOICES: Choices = { keep: [], take: [] };

function withChoices(policy: Policy, { keep, take, to = policy.to }: Choices): Policy {
  return { ...policy, to, keep: [...policy.keep, ...keep], take: [...policy.take, ...take] };
}

export type Reply = 'fix' | 'skip' | 'choose' | 'all' | 'quit';

/** The person at the terminal. */
export interface Reviewer {
  show(result: ObjectResult): void;
  ask(position: Position): Promise<Reply>;
  /** The choices, as the person has revised them. */
  choose(result: ObjectResult, choices: Choices): Promise<Choices>;
  /** Hears what came of an object. */
  tell(result: ObjectResult, choices: Choices): void;
}

export interface Position {
  index: number;
  total: number;
}

interface Terms {
  job: Job;
  reviewer: Reviewer;
  selection: Selection;
  allowUnchecked?: boolean;
}

/** Walks the objects that are fixable or need review, and fixes each on request. */
export async function converse(run: Run, forecasts: AsyncIterable<Prepared>, terms: Terms): Promise<void> {
  const { session, results, ui, journal, waves, unfinished } = run;
  if (!journal) throw new Error('a dry run asks no questions');
  for (const notice of journal.notices) ui.tell(`Warning: ${notice}`);
  const checks = countChecks(unfinished);
  const addChecks = (preview: Results) => previewOpenChecks(unfinished, preview, []);
  const finishes = checks > 0 && (await ui.confirm(session.cluster.context, addChecks, checks));

  // Every object is forecast first, so that only those with something to decide are counted and shown.
  const candidates: Required<Candidate>[] = [];
  for await (const { type, result } of forecasts) {
    if (isToDecide(result)) candidates.push({ type, result });
    else results.add(result);
  }
  warnOfLivingRuns(unfinished, results);

  const dialogue = new Dialogue(run, terms);
  await whileWriting({ session, journal, results, ui }, async (writing) => {
    if (finishes) await waves.finish(writing, unfinished.dead);
    for (const [index, candidate] of candidates.entries()) {
      const stopped = mustStop(writing)
        ? 'interrupted'
        : (waves.stop?.deferred ?? (dialogue.hasQuit && 'declined'));
      const review = () => dialogue.review(writing, candidate, { index, total: candidates.length });
      results.add(
        stopped
          ? leftForLater(candidate.result, stopped)
          : await unlessStopped(writing, candidate.result, review),
      );
    }
  });
}

const isToDecide = ({ status }: ObjectResult) => status === 'fixable' || status === 'review';

function leftForLater(result: ObjectResult, deferred: ObjectResult['deferred']): ObjectResult {
  return result.status === 'fixable' ? { ...result, deferred } : result;
}

/** Asks about one object after another, and remembers the answers that hold for the rest. */
class Dialogue {
  private standing?: Extract<Reply, 'all' | 'quit'>;

  constructor(
    private readonly run: Run,
    private readonly terms: Terms,
  ) {}

  get hasQuit(): boolean {
    return this.standing === 'quit';
  }

  async review(writing: Writing, candidate: Required<Candidate>, position: Position): Promise<ObjectResult> {
    const { reviewer, selection } = this.terms;
    let choices = NO_CHOICES;
    for (;;) {
      const prepared = await this.forecast(candidate, choices);
      const { result, migration } = prepared;
      // The object is shown as if its inferred deployer were confirmed, and a yes then confirms it.
      if (prepared.needsConsent && choices.to === undefined) {
        choices = { ...choices, to: result.target };
        continue;
      }
      if (result.status === 'failed') reviewer.tell(result, choices);
      if (!isToDecide(result) && choices === NO_CHOICES) return result;
      if (writing.ui.interrupted.aborted) return leftForLater(result, 'interrupted');
      const deferral =
        migration && (deferralFor(this.run.unfinished, migration) ?? selection.defer(migration));
      if (deferral) return { ...result, ...deferral };

      const hint =
        choices.to === undefined
          ? result.hint
          : `${choices.to} seems to be its deployer. A yes confirms that.`;
      reviewer.show({ ...result, hint });
      const answer = (choices.to === undefined && this.standing) || (await reviewer.ask(position));
      if (answer === 'all' || answer === 'quit') this.standing = answer;
      if (answer === 'skip' || answer === 'quit') return leftForLater(candidate.result, 'declined');
      if (answer !== 'choose') return this.write(writing, prepared, choices);
      choices = await reviewer.choose(result, choices);
    }
  }

  private async forecast(candidate: Required<Candidate>, choices: Choices): Promise<Prepared> {
    const [{ session, ui }, { job, selection }] = [this.run, this.terms];
    ui.progress(`Forecasting ${candidate.result.kind}/${candidate.result.name}`);
    const chosen = { ...job, policy: withChoices(job.policy, choices) };
    return orOnlyUnblock(session, await prepare(session, candidate, chosen), chosen, selection.defer);
  }

  private async write(writing: Writing, prepared: Prepared, choices: Choices): Promise<ObjectResult> {
    const { reviewer, selection, allowUnchecked } = this.terms;
    const checked = allowUnchecked ? prepared : refuseUnchecked(prepared);
    const result = await this.run.waves.runOne(writing, { ...checked, defer: selection.defer });
    reviewer.tell(result, choices);
    return result;
  }
}
