/** Ending transactions, and asking producers about undecided ones. */
@NullMarked
package io.keelmq.broker.internal.transaction;

import org.jspecify.annotations.NullMarked;
