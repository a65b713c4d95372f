package io.cdcsink.source;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** A {@link FileSource}'s log. */
record RecordFileLog(RecordFile file) implements SourceLog {

  @Override
  public List<Extent> extents() {
    try {
      return List.of(new Extent(file.partition(), file.fingerprint(), 1, end(), true));
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  private long end() throws IOException {
    if (file.isPipe()) {
      return Long.MAX_VALUE;
    }
    try (Lines lines = Lines.open(file.path())) {
      long last = 0;
      while (lines.next() != null) {
        last = lines.number();
      }
      return last + 1;
    }
  }

  @Override
  public void read(Map<String, Long> from, Map<String, Long> to, Predicate<Page> wantsMore) {
    long first = from.getOrDefault(file.partition(), Long.MAX_VALUE);
    long end = to.getOrDefault(file.partition(), 0L);
    if (first >= end) {
      return;
    }
    try (Lines lines = file.openAt(first)) {
      Origin origin = file.origin();
      Page page = file.nextPage(lines, end, origin);
      while (page != null && wantsMore.test(page)) {
        page = file.nextPage(lines, end, origin);
      }
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }
}
