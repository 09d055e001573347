import pytest

from fumehood.analysis.source.roles import role_of

PATHS = {
    "product": """
        app.py  src/latest/contest.py  pom.xml  spring-test/build.gradle  core/testing/build.gradle.kts
        src/main/java/com/example/demo/App.java  src/com/example/App.java  src/main/java/a/test/AbTest.java
        org/springframework/samples/Pet.java  crates/core/flags/doc/man.rs  app/src/demo/Data.kt
    """,
    "test": """
        tests/support.py  pkg/test_a.py  conftest.py  gin_test.go  src/a.spec.tsx  src/__tests__/a.js
        src/test/java/com/example/demo/A.java  app/src/androidTest/kotlin/A.kt  m/src/testFixtures/java/A.java
        Shop.UnitTests/Cart.cs  spec/models/user_spec.rb  lib/CartTest.php  crates/a/src/tests.rs
    """,
    "example": "examples/a/package.json  tests/fixtures/a/pom.xml  pkg/testdata/go.mod  examples/a/tests/test_a.py",
    "docs": "docs/conf.py  docs/examples/a.py",
}


@pytest.mark.parametrize(("path", "role"), [(path, role) for role, paths in PATHS.items() for path in paths.split()])
def test_role(path, role):
    assert role_of(path) == role
