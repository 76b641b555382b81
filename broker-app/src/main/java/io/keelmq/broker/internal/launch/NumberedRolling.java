package io.keelmq.broker.internal.launch;

import ch.qos.logback.core.rolling.RollingPolicyBase;
import ch.qos.logback.core.rolling.RolloverFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Keeps old logs as FILE.1, FILE.2 and so on. Logback's own policies take a path's % and brackets for a pattern. */
final class NumberedRolling extends RollingPolicyBase {
    private final String file;
    private final int oldFiles;

    NumberedRolling(String file, int oldFiles) {
        this.file = file;
        this.oldFiles = oldFiles;
    }

    @Override
    public String getActiveFileName() {
        return file;
    }

    @Override
    public void rollover() {
        try {
            for (int number = oldFiles; number > 0; number--) {
                Path newer = Path.of(number == 1 ? file : file + "." + (number - 1));
                if (Files.exists(newer)) {
                    Files.move(newer, Path.of(file + "." + number), StandardCopyOption.REPLACE_EXISTING);
                }
            }
        } catch (IOException e) {
            throw new RolloverFailure(file + " cannot be renamed", e);
        }
    }
}
