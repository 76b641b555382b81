/** Making the views durable, and saying in one file how far they are. */
@NullMarked
package io.keelmq.store.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
