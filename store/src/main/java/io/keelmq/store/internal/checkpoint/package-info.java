/** Makes the derived indexes durable, and records in the checkpoint file how much of the CommitLog they cover. */
@NullMarked
package io.keelmq.store.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
