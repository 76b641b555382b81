/** Times as people write them, for the broker's API and the tools alike. */
@NullMarked
package io.keelmq.common.internal.time;

import org.jspecify.annotations.NullMarked;
