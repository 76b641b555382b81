/** Builds the derived indexes from the CommitLog, in the same way for recovery and for live traffic. */
@NullMarked
package io.keelmq.store.internal.dispatch;

import org.jspecify.annotations.NullMarked;
