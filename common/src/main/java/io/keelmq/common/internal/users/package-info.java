/** Users and their rules, and the file that holds them. */
@NullMarked
package io.keelmq.common.internal.users;

import org.jspecify.annotations.NullMarked;
