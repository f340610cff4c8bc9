package main

import (
	models "github.com/lintel/lintel/modules/model/adapters"
	model "github.com/lintel/lintel/modules/model/contract"
)

func (s site) models(set settings) model.Open { return models.New(set.modelSettings) }

// providerKeys are the values that no command or tool result may hold.
func (s site) providerKeys(set settings) []string {
	var keys []string
	for _, provider := range set.Providers {
		keys = append(keys, provider.APIKey)
	}
	return keys
}
