/** Takes back the messages that consumers fail to handle, and keeps retries where the consumers read them. */
@NullMarked
package io.keelmq.core.internal.retry;

import org.jspecify.annotations.NullMarked;
