/** Runs the store as one replica of a replicated CommitLog. It knows nothing of the consensus protocol. */
@NullMarked
package io.keelmq.store.internal.replica;

import org.jspecify.annotations.NullMarked;
