export { jobEventTypes } from './events.js';
export type {
  Batch,
  BatchEventData,
  BatchItem,
  BatchItemEventData,
  CreateBatch,
  CreateJob,
  Job,
  JobError,
  JobEventData,
  JobInput,
  JobOutput,
  JobStatus,
  Tool,
} from './schemas.js';
