/** Runs a push consumer's handler, and retries the messages that it fails on. */
@NullMarked
package io.keelmq.client.internal.push;

import org.jspecify.annotations.NullMarked;
