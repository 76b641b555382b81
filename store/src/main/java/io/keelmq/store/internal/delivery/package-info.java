/** Timers, retries, transactions, POP and de-duplication: all that decides from the views what to append next. */
@NullMarked
package io.keelmq.store.internal.delivery;

import org.jspecify.annotations.NullMarked;
