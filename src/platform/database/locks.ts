/**
 * The locks that are not an account's. Nodes exclude each other by these names, so a name must stay as it is. None may
 * start with `acct_`, since an account's lock is its id.
 */
export const LOCKS = {
  /** The schema, and work that rewrites or copies whole tables. */
  migrate: 'migrate',
  installation: 'installation',
  firstAccount: 'first account',
  /**
   * The operator's writes. Held while changing a plan or its subscribers, so that those changes cannot interleave. Take
   * it before an account's lock.
   */
  operator: 'admin',
  keyUse: 'key use',
  sweep: 'sweep',
  tasks: 'tasks',
  taskTimers: 'task timers',
  tasksOf: (accountId: string): string => `tasks of ${accountId}`,
};

/**
 * An id, or a member of `LOCKS`. A name that is spelled out in the call fails the type check, because a misspelt one
 * would be a lock of its own and exclude nobody.
 */
export type LockName<Name extends string> = string extends Name ? Name : 'an id, or a member of LOCKS';
