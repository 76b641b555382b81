/** The push consumer: its handler threads, and what becomes of messages that fail. */
@NullMarked
package io.keelmq.client.internal.push;

import org.jspecify.annotations.NullMarked;
