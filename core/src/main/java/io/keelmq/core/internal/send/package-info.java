/** Accepts sends: checks them, appends them in batches, and reports their results once they are durable. */
@NullMarked
package io.keelmq.core.internal.send;

import org.jspecify.annotations.NullMarked;
