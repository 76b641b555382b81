/** Times as people write them, for the broker's API and the tools alike. */
@NullMarked
package io.keelmq.protocol.internal.time;

import org.jspecify.annotations.NullMarked;
