.PHONY: test-install

# Each way to install starts from the last commit, and builds all of it.
INSTALLS ?= package archive git

test-install:
	@test/setup.sh git python3 build-essential debhelper postgresql-server-dev-all
	@$(SUBMAKE) $(if $(filter package,$(INSTALLS)),deb,dist)
	@PG_CONFIG='$(PG_CONFIG)' test/install/run.sh $(EXTVERSION) $(RELEASED) $(INSTALLS)
