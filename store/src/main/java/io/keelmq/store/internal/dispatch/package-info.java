/** The one path from the log to its views, for start-up and live traffic alike. */
@NullMarked
package io.keelmq.store.internal.dispatch;

import org.jspecify.annotations.NullMarked;
