/** Messages that consumers send back. */
@NullMarked
package io.keelmq.broker.internal.retry;

import org.jspecify.annotations.NullMarked;
