/** Messages that consumers send back. */
@NullMarked
package io.keelmq.core.internal.retry;

import org.jspecify.annotations.NullMarked;
