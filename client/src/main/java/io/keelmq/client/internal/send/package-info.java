/** Sending messages. */
@NullMarked
package io.keelmq.client.internal.send;

import org.jspecify.annotations.NullMarked;
