/**
 * Implements delayed messages, retries, dead letters, transactions, POP and de-duplication. Each operation reads the
 * derived indexes and appends its outcome to the CommitLog.
 */
@NullMarked
package io.keelmq.store.internal.delivery;

import org.jspecify.annotations.NullMarked;
