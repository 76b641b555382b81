/** Messages as they travel: ids, properties and compression. */
@NullMarked
package io.keelmq.client.internal.message;

import org.jspecify.annotations.NullMarked;
