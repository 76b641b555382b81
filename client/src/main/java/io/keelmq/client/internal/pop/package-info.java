/** Sends the acknowledgements of a POP consumer, in batches where it can. */
@NullMarked
package io.keelmq.client.internal.pop;

import org.jspecify.annotations.NullMarked;
